"""Small written games as tests of the rules: judging them, and making them."""

from stacko.cases.difference import find_difference
from stacko.cases.excerpts import case_from_record
from stacko.cases.judging import Judgement, judge_case

__all__ = ["Judgement", "case_from_record", "find_difference", "judge_case"]
