from typing import NamedTuple


class Paragraph(NamedTuple):
    #: The document's path and a digest of the paragraph: moving it or editing others leaves it alone.
    id: str
    #: What to cite: the document, then the heading or question.
    source: str
    #: With its heading or question, for a model to read.
    text: str
    #: Without them, to send as it stands.
    answer: str = ""
    #: The heading, or the question in each of its wordings.
    title: str = ""
