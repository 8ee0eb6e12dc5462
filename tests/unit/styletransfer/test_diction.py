import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairverse_styletransfer import transfer
from fairverse_styletransfer.diction.rules import agrees, change_diction, diction_of, paraphrase


def archaic(verse):
    return change_diction(verse, "archaic").text


def each(table, names="modern, old"):
    """A case for each line of the table, whose columns are divided by a bar."""
    rows = [[cell.strip() for cell in row.split("|")] for row in table.strip().splitlines()]
    return pytest.mark.parametrize(names, rows)


@each("""
    Do you think of me? | Dost thou think of me?
    Did you see her? | Didst thou see her?
    Why do you never weep? | Why dost thou ne'er weep?
    Will you not come and sit by me? | Wilt thou not come and sit by me?
    You shall sing and dance tonight | Thou shalt sing and dance tonight
    You cannot stay | Thou canst not stay
    Who are you? | Who art thou?
    Have you seen the sea? | Hast thou seen the sea?
    You might have known | Thou mightst have known
    Has he not eyes? | Hath he not eyes?
    The lark does sing | The lark doth sing
""")
def test_only_the_auxiliary_is_inflected(modern, old):
    assert (archaic(modern), paraphrase(old)) == (old, modern)


@each("""
    The sun sets | The sun setteth
    It becomes the night | It becometh the night
    The river runs to the sea | The river runneth to the sea
    The year begins, the door opens | The year beginneth, the door openeth
    She hopes, he hops | She hopeth, he hoppeth
    The swallow flies, the ember dies | The swallow flieth, the ember dieth
    He sees what she does | He seeth what she doth
    A cloud passes and the rain stops | A cloud passeth and the rain stoppeth
    She breathes the air | She breatheth the air
    The wind goes where it lists | The wind goeth where it listeth
    The child sleeps | The child sleepeth
    You sit and you forget | Thou sittest and thou forgettest
    You lie where you cry | Thou liest where thou criest
    You knew it when you came | Thou knewest it when thou camest
""")
def test_a_verb_takes_and_loses_its_ending_with_the_right_spelling(modern, old):
    assert (archaic(modern), paraphrase(old)) == (old, modern)


@each("""
    You come and go | Thou comest and goest
    You hear my voice and turn away | Thou hearest my voice and turnest away
    You laugh, you weep, and never speak | Thou laughest, thou weepest, and ne'er speakest
    You are old and have no friend | Thou art old and hast no friend
    You love the sun and rain | Thou lovest the sun and rain
    You seek to know and tell | Thou seekest to know and tell
    You sing and the birds reply | Thou singest and the birds reply
    If you go, take my hand | If thou goest, take my hand
    She walks and talks | She walketh and talketh
    He mends the nets and sails | He mendeth the nets and sails
    The tide rises, turns, and falls | The tide riseth, turneth, and falleth
""")
def test_verbs_that_share_a_subject_agree_with_it(modern, old):
    assert (archaic(modern), paraphrase(old)) == (old, modern)


@each("""
    I hear you sing | I hear thee sing
    I know you sing | I know thou singest
    Let me see you smile | Let me see thee smile
    The song you sing is mine | The song thou singest is mine
    I would not have you go | I would not have thee go
    So fast you grow | So fast thou growest
    I call but you sleep | I call but thou sleepest
    I do you wrong | I do thee wrong
    For you the bells will ring | For thee the bells will ring
    For you are kind | For thou art kind
    You and I are one | Thou and I are one
    Between you and me | Betwixt thee and me
    O you who guard the gate | O thou who guardest the gate
    I sing to you who are far | I sing to thee who art far
    You, my love, are late | Thou, my love, art late
    You wicked man | Thou wicked man
    It is you | 'Tis thou
    'You are late,' he said | 'Thou art late,' he said
    DO YOU KNOW YOUR WAY? | DOST THOU KNOW THY WAY?
""")
def test_thou_is_the_subject_and_thee_the_object(modern, old):
    assert (archaic(modern), paraphrase(old)) == (old, modern)


@each("""
    Don't you know me? | Dost thou not know me?
    You won't forget | Thou wilt not forget
    You're late, and you've lost it | Thou art late, and thou hast lost it
    You'd gone, or you'd know | Thou hadst gone, or thou wouldst know
    He played and you sung | He play'd and thou sungest
    I warned you boys | I warn'd you boys
    You walked alone | Thou didst walk alone
    Why weep you so? | Why weepest thou so?
    You are fools, and I pity you | Ye are fools, and I pity you
    Friends, you know your road | Friends, ye know your road
""")
def test_contractions_past_tenses_and_plurals_become_archaic(modern, old):
    assert archaic(modern) == old


@each("""
    Do you know the land? | Knowest thou the land?
    Where do you go? | Whither goest thou?
    Do you not see the light? | Seest thou not the light?
    Did you hear the bell? | Heardst thou the bell?
    Why does she weep? | Why weepeth she?
    Did you not hear the drum? | Heard ye not the drum?
    Do you see that star? | Dost see yon star?
    You know you are mine | Thou knowest thou art mine
    You do not love me | Thou lovest me not
    It does not matter | It mattereth not
    Do not fear, but go | Fear thou not, but go thou
    I chose not to go | I chose not to go
    She thought he was gone, and said he would write | She thought he was gone, and said he would write
""")
def test_a_modern_question_or_denial_takes_do(modern, old):
    assert paraphrase(old) == modern


@each("""
    Those hills and that tower | Yon hills and yon tower
    I have seen what he saw | I have beheld what he beheld
    The land from where he came | The land from whence he came
    Your honour is yours alone | Thine honour is thine alone
    Your art is long, and you are young | Thy art is long, and thou art young
    You long for the longest day | Thou longest for the longest day
    Before I sleep | Or ere I sleep
    No, she will not say him nay | Nay, she will not say him nay
    Night overtakes him | Night o'ertaketh him
""")
def test_an_old_word_is_replaced_by_the_form_that_its_place_needs(modern, old):
    assert paraphrase(old) == modern


@pytest.mark.parametrize(
    "verse",
    [
        "The autumn leaves",
        "The desert sands and iron bars",
        "The winds blow",
        "I had seen it before",
        "He stood before the gate",
        "The morning star",
        "You ain't seen it",
    ],
)
def test_a_word_that_only_looks_as_if_it_had_an_old_form_is_kept(verse):
    assert not change_diction(verse, "archaic").changed


@pytest.mark.parametrize(
    "verse",
    ["Elizabeth of Nazareth", "Her teeth", "The twentieth forest", "Roses wilt", "Adam and Eve"],
)
def test_a_word_that_only_looks_old_is_modern(verse):
    assert diction_of(verse) == "modern"


@each(
    """
    Dost thou think of me? | Dost thou thinkest of me?
    Dost thou know? | Do thou know?
    The sun setteth | The sun seteth
    Thou hast a rose | Thou have a rose
    Thou ne'er singest | Thou ne'er sing
    He doth sing | He doth singeth
    She singeth | They singeth
    The wind bloweth | The windeth blow
    And thou knowest | And you knowest
    Thou art fair | Thee art fair
    """,
    "right, wrong",
)
def test_the_decoders_candidates_are_checked_for_agreement(right, wrong):
    assert (agrees(right), agrees(wrong)) == (True, False)


def test_the_trace_has_every_change_of_word_order():
    trace = change_diction("Knowest thou thy way?", "modern").trace
    assert (trace.deleted, trace.retrieved) == (("knowest thou", "thy"), ("do you know", "your"))


def test_diction_alone_never_goes_to_the_decoder(tmp_path, monkeypatch, detector):
    (tmp_path / transfer.JOINT).mkdir()
    # Neither stand-in has a method, so any use of a model is an error.
    monkeypatch.setattr(transfer, "load_rewriter", lambda *_: object())
    monkeypatch.setattr(transfer, "StmsDecoder", lambda *_, **__: object())
    verses = ["Did you see her?", "A stone in the road"]
    rewrites = transfer.Transfer(tmp_path, None, detector)(verses, {"diction": "archaic"})
    assert [rewrite.text for rewrite in rewrites] == ["Didst thou see her?", "A stone in the road"]


_PARTS = (
    "you thou do not and who knowest sets it waſ İ 'd o' ' - , ? yon thine before said he".split()
)


@given(
    st.lists(st.text(max_size=4) | st.sampled_from(_PARTS), max_size=12), st.sampled_from(["", " "])
)
def test_any_text_gets_an_answer_in_both_directions(parts, space):
    text = space.join(parts)
    for diction in ("archaic", "modern"):
        rewrite = change_diction(text, diction)
        assert rewrite.changed == (rewrite.text != text)
    assert agrees(text) in (True, False)


def test_a_letter_that_folds_to_another_does_not_stop_the_rest():
    assert archaic("it waſ dark, and you are late").endswith("dark, and thou art late")
