"""workbench methods"""


def methods() -> None:
    """Show the methods, what each needs, and its options with their defaults.

    \b
    Example, with an option:
      workbench extract article.txt -l fi -m likey:xi=50
    """
    from workbench.methods.registry import method_class, method_names
    from workbench.report.catalogue import describe_method

    print("\n".join(describe_method(method_class(name)) for name in method_names()))
