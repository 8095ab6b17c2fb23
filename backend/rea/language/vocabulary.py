"""A project's categories, as the language and the models see them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from rea.language.attributes import Attribute
from rea.language.meaning import Meaning
from rea.language.nouns import Noun, look_alike, noun_of, suggest_labels


@dataclass(frozen=True, slots=True)
class Term:
    category_id: int
    noun: Noun
    labels: tuple[str, ...] = ()  # The stock detector's names for it.
    is_landmark: bool = False  # Named in sentences, never their target.
    attributes: tuple[Attribute, ...] = ()

    @property
    def words(self) -> frozenset[str]:
        return frozenset({self.noun.singular.casefold(), self.noun.head, *self.labels})


class Vocabulary:
    def __init__(self, terms: Iterable[Term], former: Mapping[int, int] = frozendict()) -> None:
        """`former` takes each merged category to its keeper, and each removed one to itself."""
        self.former = former
        self.terms = {term.category_id: term for term in terms}
        self.nouns = {category_id: term.noun for category_id, term in self.terms.items()}
        self.targets = frozenset(key for key, term in self.terms.items() if not term.is_landmark)
        self._look_alikes: dict[int, frozenset[int]] = {}

    def current(self, category_id: int) -> int:
        """What a category is now called by: stored work and edits on their way may name a merged one."""
        return self.former.get(category_id, category_id)

    def can_say(self, meaning: Meaning) -> bool:
        """Whether its categories, and the attribute values that it names, are still as they were."""
        term, quality = self.terms.get(meaning.category_id), meaning.quality
        if term is None:
            return False
        is_known = quality is None or any(
            (a.name, a.placement) == (quality.name, quality.placement) and quality.value in a.values
            for a in term.attributes
        )
        return is_known and all(self.can_say(landmark.meaning) for landmark in meaning.landmarks)

    def look_alikes(self, category_id: int) -> frozenset[int]:
        """The other categories that a reader could take this one for."""
        if category_id not in self._look_alikes:
            words = frozenset() if category_id in self.former else self.terms[category_id].words
            self._look_alikes[category_id] = frozenset(
                other
                for other, term in self.terms.items()
                if other != category_id and look_alike(words, term.words)
            )
        return self._look_alikes[category_id]

    def category_for(self, name: str) -> int | None:
        """The category that a model means by a name: `cars`, `white car` and `sedan` are all car."""
        noun = noun_of(name)
        for words in ({noun.singular.casefold()}, {noun.head}, set(suggest_labels(noun_of(noun.head)))):
            for key, term in self.terms.items():
                if words & {term.noun.singular.casefold(), *term.labels}:
                    return key
        return None

    def confusable(self, first: int, second: int) -> bool:
        """Whether two boxes on one spot are likely one object. A rider and a bicycle are two."""
        return first == second or second in self.look_alikes(first)
