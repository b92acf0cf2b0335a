"""A plain word under the error that comes from running cells out of order.

`crisisops course` has every kernel run this file first, so that it helps after a restart too.
"""


def _crisisops_install_hints() -> None:
    from IPython.core.getipython import get_ipython

    shell = get_ipython()
    if shell is None or hasattr(shell, "crisisops_hints"):
        return

    def hint(result: object) -> None:
        error = getattr(result, "error_in_exec", None)
        if type(error) is NameError:
            print(
                f"\nIf {error.name} comes from an earlier cell, that cell has not run since the "
                "kernel started.\nChoose Run ▸ Run All Above Selected Cell "
                "(in Colab, Runtime ▸ Run before)."
            )

    shell.events.register("post_run_cell", hint)
    vars(shell)["crisisops_hints"] = hint


_crisisops_install_hints()
