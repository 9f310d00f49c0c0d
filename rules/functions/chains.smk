# The inputs and params that ../chains.smk works out.

COT_TABLES = [f"captions/{method}" for method in settings.of_kind("cot")]


def of_step(fact):
    """A fact of the `PlannedStep` that writes the job's table."""
    return fact_of(by("table", chains.at), fact)


def of_selection(fact):
    return fact_of(by("method", chains.selection), fact)
