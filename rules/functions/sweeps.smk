# The inputs and params that ../sweeps.smk works out.


def captions_of_points():
    if study.variants.faults:
        raise WisecrackError(study.variants.faults[0])
    if not study.searches:
        raise WisecrackError("config: every search in sweeps.run needs a captions table, and there is none")
    methods = dict.fromkeys(name for point in study.points for name in point.methods.values())
    return [f"results/captions/{method}.parquet" for method in methods]


def varied_in(search):
    return list(settings.sweeps.searches[search].grid)
