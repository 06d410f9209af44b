def import_set() -> None:
    raise NotImplementedError
