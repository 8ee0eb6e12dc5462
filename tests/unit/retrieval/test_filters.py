from fairverse.verse.constraints import Constraints
from fairverse.verse.sentiment import Label
from fairverse_retrieval.pool import PoolVerse
from fairverse_retrieval.search.filters import Filters


def test_a_pool_that_stored_another_count_is_filtered_by_the_count_that_scan_gives():
    filters = Filters([PoolVerse("The glorious sun", "Anonymous", Label.POSITIVE, 4, None, 0.5)])
    allowed = [filters.tiers(Constraints(syllables=count))[0][1].any() for count in (4, 5)]
    assert allowed == [False, True]
