import re

from stacko.views.terminal import experiments


def test_a_narrow_terminal_keeps_each_interval_on_one_line(run, capsys, monkeypatch):
    monkeypatch.setattr(experiments, "_WIDTH_IN_A_LOG", 80)
    experiments.print_summary(run("rule-options", games=2))
    lines = capsys.readouterr().out.splitlines()[:-1]
    assert max(map(len, lines)) <= 80
    assert len(re.findall(r"\(\S+ to \S+\)", "\n".join(lines))) == 6 * 2
