"""Links from actions to arguments, read off a dependency tree in ClearNLP or UD labels."""

from collections.abc import Iterator

from spacy.tokens import Doc, Token

from ..annotations import layout
from ..offsets import Link, Offsets
from ..pipeline.sentences import Sentence

_SUBJECTS = {"nsubj", "nsubjpass", "nsubj:pass", "csubj"}
_OBJECTS = {"dobj", "obj"}
# A clause with one of these labels borrows the subject that it lacks from the clause above.
_BORROWING = {"conj", "xcomp", "advcl", "pcomp", "acomp", "attr", "oprd"}
_NOUN_CLAUSES = {"relcl", "acl", "acl:relcl", "amod"}
_CLAUSES = {"ccomp", "advcl", "relcl", "acl", "acl:relcl", "parataxis", "xcomp", "csubj", "pcomp"}
_SAME_ROLE = {"conj", "appos"}
_VERBS = {"VERB", "AUX"}


def links_from_tree(sentence: Sentence, tree: Doc) -> list[Link]:
    actions = {_root(tree, span).i: span for span in sentence.spans["action"]}
    kinds = {
        _root(tree, span).i: (kind, span)
        for kind in layout.ARGUMENT_KINDS
        for span in sentence.spans[kind]
    }
    links = set()
    for at, action in actions.items():
        own = set(_arguments(tree[at], actions, kinds))
        borrowed = {
            found
            for lender in _borrowed_subjects(tree[at])
            for found in _fillers(lender, actions, kinds)
        }
        # In "the quake struck Peru on Monday", the quake too was in Peru on Monday.
        setting = {
            found
            for verb in _sharing_setting(tree[at])
            for found in _arguments(verb, actions, kinds)
            if found[0] != "participant" and found[0] not in {kind for kind, _ in own}
        }
        links |= {(action, span) for _, span in own | borrowed | setting}
    return sorted(links)


_Kinds = dict[int, tuple[str, Offsets]]


def _root(tree: Doc, span: Offsets) -> Token:
    return layout.span_at(tree, span).root


def _arguments(
    head: Token, actions: dict[int, Offsets], kinds: _Kinds
) -> Iterator[tuple[str, Offsets]]:
    start, end = actions.get(head.i, (0, 0))
    for child in head.children:
        if start <= child.idx < end:
            yield from _arguments(child, {**actions, child.i: (start, end)}, kinds)
        elif child.dep_ not in _CLAUSES and child.dep_ != "conj":
            yield from _fillers(child, actions, kinds)


def _fillers(
    token: Token, actions: dict[int, Offsets], kinds: _Kinds, *, setting_only: bool = False
) -> Iterator[tuple[str, Offsets]]:
    """The topmost spans of a phrase, with the times and locations inside them."""
    if token.i in actions or token.pos_ in _VERBS:
        return
    if token.i in kinds and not (setting_only and kinds[token.i][0] == "participant"):
        yield kinds[token.i]
    for child in token.children:
        if token.i not in kinds:
            if child.dep_ not in _CLAUSES:
                yield from _fillers(child, actions, kinds, setting_only=setting_only)
        elif child.dep_ in _SAME_ROLE:
            yield from _fillers(child, actions, kinds, setting_only=setting_only)
        elif kinds[token.i][0] != "participant" or child.lemma_ in ("in", "at"):
            yield from _fillers(child, actions, kinds, setting_only=True)


def _borrowed_subjects(action: Token) -> Iterator[Token]:
    if action.dep_ in _NOUN_CLAUSES:
        yield action.head
    elif subjects := [child for child in action.children if child.dep_ in _SUBJECTS]:
        yield from subjects
    elif action.dep_ in _BORROWING:
        above = action.head.head if action.head.dep_ == "prep" else action.head
        objects = [child for child in above.children if child.dep_ in _OBJECTS]
        if objects and action.dep_ in ("xcomp", "pcomp", "oprd"):
            yield from objects
        elif above != action:
            yield from _borrowed_subjects(above)
    elif action.dep_ == "pobj" and action.head.dep_ == "prep":
        # "He was charged with murder" and "she checked into rehab".
        verb = action.head.head
        if verb.pos_ in _VERBS and not any(c.dep_ == "poss" for c in action.children):
            objects = [child for child in verb.children if child.dep_ in _OBJECTS]
            passive = [child for child in verb.children if child.dep_ == "nsubjpass"]
            yield from passive or objects


def _sharing_setting(action: Token) -> Iterator[Token]:
    if action.dep_ in _SUBJECTS and action.head.pos_ in _VERBS:
        yield action.head
    if action.dep_ == "conj":
        yield action.head
    yield from (child for child in action.children if child.dep_ == "conj")
