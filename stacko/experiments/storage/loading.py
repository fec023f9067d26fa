"""Opening one experiment file, or several as one."""

from stacko.experiments.storage.pooling import Pooled
from stacko.experiments.storage.results import Results
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike


@checked
def load(path: PathLike, *more: PathLike) -> Results:
    """Open a file that `stacko run` wrote, or is still writing.

    Args:
        path: The SQLite file, which may be read-only. Nothing that it names is imported.
        more: Other such files. Runs that differ only in seed are pooled, and each setting in which
            they differ is treated as a swept key. A game that several of them have counts once.

    Raises:
        InputError: A file is missing, damaged, not an experiment, or from a newer stacko. Or the
            files hold different kinds of game, versions, agents of one name, or sampled ranges.
    """
    parts = [Results(path), *map(load, more)]
    distinct = {part.path.resolve(): part for part in parts}
    return Pooled(list(distinct.values())) if len(distinct) > 1 else parts[0]
