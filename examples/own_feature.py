"""A feature of your own: do the two mentions' articles have titles of like length?"""

import spacy


@spacy.registry.misc("example.TitleLength.v1")
def title_length():
    def feature(table, left, right):
        lengths = table.values(
            "title lengths", lambda: [len(table.articles[doc].title or "") for doc in table.doc]
        )
        return {"title_length_difference": (lengths[left] - lengths[right]).abs()}

    return feature
