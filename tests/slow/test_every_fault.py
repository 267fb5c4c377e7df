"""Each call that a command makes on the drill host fails in turn: once, and from then on."""
import faults
import plant as drill


def sweep_of(command):
    def test(root):
        drill.plant(root)
        faults.sweep(root, command, True)
    return test


for name in faults.COMMANDS:
    globals()["test_" + "_".join(word.strip("-") for word in name.split()
                                 if word[0] not in "/1")] = sweep_of(name)


def test_collect(root):
    drill.plant(root)
    faults.sweep_collect(root, True)


def test_snapshot_writer(root):
    drill.plant(root)
    faults.sweep_snapshot(root, True, "store-")


def test_snapshot_reader(root):
    """It runs all the commands above, so here only the first call from each place fails."""
    drill.plant(root)
    faults.sweep_snapshot(root, False)
