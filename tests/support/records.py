"""What tests that make up instructions ask of a record."""


def takes(record):
    """The letter of each source's `Kind`."""
    return "".join(each.kind.letter for each in record.operands if not each.role.is_written)


def result_count(record):
    return sum(each.role.is_written for each in record.operands)
