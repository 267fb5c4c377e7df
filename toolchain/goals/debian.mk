# A real Debian server's tree, which tests and benchmarks examine.
TEST_FIXTURES += build/debian-server.done

build/debian-server.done: toolchain/debian-tree.sh
	@toolchain/debian-tree.sh build/debian-server
	@touch $@
