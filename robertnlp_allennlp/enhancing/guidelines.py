"""What the UD guidelines say about sharing in coordination, and about control."""

from dataclasses import replace

from robertnlp_allennlp.enhancing.lexicon import Lexicon, closed_class, is_among
from robertnlp_allennlp.enhancing.links import Kind, Link, Verdict
from robertnlp_allennlp.enhancing.tree import SUBJECTS, Tree

_ONLY_ONE = ("obj", "iobj", "ccomp", "xcomp")
_OF_THE_PREDICATE = ("pass", "cop", "outer", "caus")  # subtypes of a subject
_LOOSELY_JOINED = ("parataxis", "list", "reparandum")
_FUNCTION_WORDS = ("aux", "case", "cc", "conj", "cop", "det", "expl", "mark", "punct")


def judge(tree: Tree, link: Link, source: Link, lexicon: Lexicon) -> None:
    """Set the verdict and the label of a link that is one step from `source`."""
    if link.kind == Kind.SHARED_HEAD:
        link.verdict = _shared_head(tree, link, source)
    elif link.kind == Kind.CONTROL:
        link.verdict = _control(tree, link, source)
        relation = "csubj" if source.relation == "csubj" else "nsubj"
        link.label = f"{relation}{':pass' * tree.passive_subtype(link.head)}:xsubj"
    elif link.kind not in (Kind.SHARED_DEPENDENT, Kind.FELLOW):
        link.verdict = Verdict.UNLIKELY
    elif link.relation in SUBJECTS:
        link.verdict = _shared_subject(tree, link, source)
        link.label = _subject_label(tree, link, source, lexicon)
    elif link.relation in _ONLY_ONE and link.relation in tree.children[link.head]:
        link.verdict = Verdict.NEVER
    elif link.kind == Kind.FELLOW and _shares_object(tree, link, source, lexicon):
        link.verdict = Verdict.ALWAYS
    else:
        link.verdict = _shared_dependent(tree, link, source, lexicon)


def _shared_head(tree: Tree, link: Link, source: Link) -> Verdict:
    if source.relative is not None and source.relative.dependent == source.dependent:
        # Of coordinated nouns, a clause can only be about those that stand on one side of it.
        before_it = tree.places[link.dependent] < tree.places[link.head]
        return Verdict.LIKELY if before_it else Verdict.NEVER
    if link.relation in ("conj", "ref"):
        return Verdict.UNLIKELY
    return Verdict.LIKELY if link.relation in _LOOSELY_JOINED else Verdict.ALWAYS


def _control(tree: Tree, link: Link, source: Link) -> Verdict:
    """An open complement's subject is the object of the verb above, or else its subject."""
    if tree.dependents(link.head, *SUBJECTS):
        return Verdict.NEVER
    is_subject, verb = source.relation in SUBJECTS, source.head
    if is_among(tree, verb, closed_class("subject control")):
        return Verdict.ALWAYS if is_subject else Verdict.NEVER
    if objects := tree.dependents(verb, "obj", "iobj"):
        controls = source.relation == tree.relations[objects[0]]
        return Verdict.ALWAYS if controls else Verdict.NEVER
    datives = [
        node
        for node in tree.dependents(verb, "obl")[:4]
        if tree.labels[node] == "obl:arg"
        and tree.feature(node, "Case") == "Dat"
        and not tree.marker(node)
    ]
    if datives and tree.words[link.head].upos in ("VERB", "AUX"):
        return Verdict.ALWAYS if source.dependent in datives else Verdict.NEVER
    if source.relation == "obl":
        return Verdict.NEVER
    return Verdict.ALWAYS if is_subject else Verdict.UNLIKELY


def _shared_subject(tree: Tree, link: Link, source: Link) -> Verdict:
    """A predicate without a subject has that of the nearest conjunct before it that has one."""
    owner, other = source.head, link.head
    if tree.dependents(other, *SUBJECTS):
        return Verdict.NEVER
    earlier, later = tree.fellows(other)
    nearest = next((node for node in reversed(earlier) if tree.dependents(node, *SUBJECTS)), None)
    is_verb = tree.words[other].upos in ("VERB", None)
    if nearest not in (None, owner) and tree.places[link.dependent] < tree.places[other]:
        return Verdict.NEVER if nearest and _agree(tree, nearest, other) else Verdict.UNLIKELY
    if tree.places[other] < tree.places[owner]:
        return Verdict.UNLIKELY
    between_verbs = later and tree.words[owner].upos == tree.words[later[0]].upos == "VERB"
    if between_verbs and not is_verb and _is_bare(tree, other):  # it is one too, whatever its tag
        return _shared_subject(tree, replace(link, head=later[0]), source)
    if not _agree(tree, owner, other):
        return Verdict.UNLIKELY
    if tree.feature(other, "Mood") == "Imp" or "expl" in tree.children[owner]:
        return Verdict.LIKELY
    is_predicate = is_verb or "cop" in tree.children[other]
    in_front = tree.places[link.dependent] < tree.places[owner]
    return Verdict.ALWAYS if is_predicate and in_front else Verdict.LIKELY


def _agree(tree: Tree, one: int, other: int) -> bool:
    for name in ("Person", "Number", "Gender"):
        values = tree.feature(one, name), tree.feature(other, name)
        if all(values) and set(values[0].split(",")).isdisjoint(values[1].split(",")):
            return False
    return True


def _is_bare(tree: Tree, node: int) -> bool:
    return tree.span(node) == (tree.places[node],) * 2


def _subject_label(tree: Tree, link: Link, source: Link, lexicon: Lexicon) -> str:
    """A shared subject is passive or active as its new predicate is, whatever the first one is."""
    relation, *subtypes = source.label.split(":")
    kept = [subtype for subtype in subtypes if subtype not in _OF_THE_PREDICATE]
    if _is_passive(tree, link.head, source, lexicon):
        kept.insert(0, "pass")
    elif "cop" in subtypes and tree.words[link.head].upos != "VERB":
        kept.insert(0, "cop")
    return ":".join([relation, *kept])


def _is_passive(tree: Tree, verb: int, subject: Link, lexicon: Lexicon) -> bool:
    """Whether a conjunct is passive: by its own auxiliary, or by sharing that of the first one."""
    if tree.passive_subtype(verb):
        return True
    first, voice = subject.head, tree.feature(verb, "Voice")
    if tree.dependents(verb, "aux", "cop") or tree.words[verb].upos not in ("VERB", None):
        return False
    if ":pass" not in subject.label:
        return voice == "Pass" and "cop" in tree.children[first]
    if voice:
        return voice == "Pass"
    takes_object = lexicon.takes_object(tree, verb)
    if "obj" in tree.children[verb] or takes_object is False:
        return False
    forms = tree.feature(verb, "VerbForm"), tree.feature(first, "VerbForm")
    if all(forms):
        return forms[0] == forms[1] == "Part"
    tags = tree.words[verb].xpos, tree.words[first].xpos
    return tags[0] == tags[1] if all(tags) else bool(takes_object)


def _shares_object(tree: Tree, link: Link, source: Link, lexicon: Lexicon) -> bool:
    """Whether a bare transitive verb comes just before the one that has the object."""
    verb, owner = link.head, source.head
    return (
        link.relation == "obj"
        and tree.span(verb)[1] == tree.places[verb] < tree.span(owner)[0] == tree.places[owner]
        and tree.places[owner] < tree.places[link.dependent]
        and tree.places[owner] - tree.places[verb] <= 6
        and tree.words[verb].upos == tree.words[owner].upos
        and not tree.passive_subtype(verb)
        and bool(lexicon.takes_object(tree, verb))
    )


def _shared_dependent(tree: Tree, link: Link, source: Link, lexicon: Lexicon) -> Verdict:
    """A dependent of the first conjunct that stands after another one belongs to both."""
    first, other, place = (tree.places[node] for node in (source.head, link.head, link.dependent))
    if link.kind == Kind.FELLOW or link.relation in _FUNCTION_WORDS:
        return Verdict.UNLIKELY
    if first < other < place:
        return Verdict.ALWAYS if link.relation in _ONLY_ONE else Verdict.LIKELY
    if source.relative is not None and link.relation == "obj":
        # "The book that I bought and read", unless the second verb has a pronoun of its own.
        if lexicon.takes_object(tree, link.head) is False or tree.passive_subtype(link.head):
            return Verdict.UNLIKELY
        return Verdict.LIKELY if tree.dependents(link.head, *SUBJECTS) else Verdict.ALWAYS
    return Verdict.UNLIKELY
