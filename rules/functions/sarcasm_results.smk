# The inputs and params that ../sarcasm_results.smk works out.

SARCASTIC_CAPTIONS = expand("results/sarcasm/captions/{method}.parquet", method=sarcasm.table1)


def shown_sarcasm(name):
    method = sarcasm.methods[name]
    return {
        "name": name,
        "title": method.title or name,
        "scene": None if method.kind in ("tuned", "chain") else "sarcasm/consequences",
        "candidates": sarcastic_candidates(name) if method.kind == "egrm" else None,
        "item_steps": ["keywords"],
    }


def sarcastic_tables(wildcards):
    tables = (shown_sarcasm(name)[part] for name in sarcasm.table1 for part in ("scene", "candidates"))
    return [f"results/{table}.parquet" for table in dict.fromkeys(tables) if table]
