# The inputs and params that ../merge.smk works out.


def shards_of(table):
    if table.startswith("sarcasm/"):
        return SARCASM.each(table)
    return HUMOR.each(table, chains.splits_of(table))
