"""workbench methods"""


def methods() -> None:
    """Show the methods, what each needs, and its options with their defaults.

    \b
    Example, with an option:
      workbench extract article.txt -l fi -m likey:xi=50
    """
    from workbench.errors import WorkbenchError
    from workbench.methods.registry import method_names, parse_method
    from workbench.render.catalogue import describe_method, entry

    for name in method_names():
        try:
            print(describe_method(parse_method(name)))
        except WorkbenchError as error:
            print(entry(name, [str(error)]))
