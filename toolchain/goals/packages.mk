# This rig asks the product's own code.
$(OUT)/ask_provenance: $(CORE_OBJECTS)
