from dataclasses import replace

import stacko
from stacko import Move, Technique
from stacko.explaining import Tried


def test_two_marked_blocks_of_one_layer_have_their_names_apart():
    why = stacko.explain(stacko.play("ideal", seed=1, players=["random"] * 2))
    first, second = [at for at in why.arrangement.positions if at.layer == 1][:2]
    why = replace(
        why,
        last=Tried(Move.pull(first), Technique(), trials=1, falls=1),
        alternatives=(Tried(Move.pull(second), Technique(), trials=1),),
    )
    figure = stacko.views.explanation_figure(why)
    figure.draw_without_rendering()
    one, other = (
        text.get_window_extent().padded(-1)
        for ax in figure.axes
        for text in ax.texts
        if text.get_text().strip() in (str(first), str(second))
    )
    assert not one.overlaps(other)
