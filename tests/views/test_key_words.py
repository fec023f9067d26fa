from stacko.views import key_words as keys


def test_a_key_has_a_plain_name_and_a_unit_even_if_it_is_not_listed():
    assert keys.title_of("hand.max_speed_mm_s") == "hand's top speed (mm/s)"
    assert keys.setting_text("new.side_force_n", 0.5) == "new side force = 0.5 N"
