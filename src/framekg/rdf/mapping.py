"""The one mapping between tables and triples, which both `writing` and `reading` follow.

A view is a build's table, or one that `views` derives. A new property is a line here and its
definition in the ontology.
"""

from framekg.rdf import iris
from framekg.rdf.iris import FKG
from framekg.rdf.values import Decimal, Each, Individual, Link, Node, Plain, Text
from framekg.schema import ASSOCIATION_KEYS, ROLE_KEYS

LINKSETS = {
    "premon-frames": ("fkg:frame", iris.FRAME),
    "premon-elements": ("fkg:frameElement", iris.ELEMENT),
    "premon-units": ("fkg:lexicalUnit", iris.UNIT),
    "framester": ("fkg:framester", iris.FRAMESTER_FRAME),
    "wordnet": ("fkg:synset", iris.SYNSET),
    "cili": ("fkg:ili", iris.CONCEPT),
}

NODES = {
    "dataset": Node(
        [],
        iris.DATASET,
        "void:Dataset, prov:Entity",
        {
            "dcterms:title": '"Verb frames induced by framekg"@en',
            "dcterms:conformsTo": f"<{FKG.removesuffix('#')}>",
            "void:uriSpace": Text("namespace", ""),
            "void:vocabulary": f"<{FKG}>",
            "void:subset": Link(iris.LINKSET),
            "prov:wasGeneratedBy": Link(iris.INDUCTION),
            "prov:wasDerivedFrom": Link(iris.SOURCE),
        },
    ),
    "induction": Node(
        [],
        iris.INDUCTION,
        "prov:Activity",
        {
            "prov:used": Link(iris.SOURCE),
            "fkg:settings": Text("settings", ""),
            "fkg:version": Text("version", ""),
        },
    ),
    "sources": Node(
        ["number"],
        iris.SOURCE,
        "prov:Entity",
        {
            "rdfs:label": Text("name", ""),
            "dcterms:description": Text("description"),
            "fkg:sha256": Text("sha256", ""),
        },
    ),
    "linksets": Node(
        ["linkset"],
        iris.LINKSET,
        "void:Linkset",
        {
            "void:linkPredicate": Plain("predicate"),
            "void:subjectsTarget": Link(iris.DATASET),
            "void:objectsTarget": Plain("target"),
        },
    ),
    "verbs": Node(
        ["verb"],
        iris.VERB,
        "fkg:Verb, ontolex:LexicalEntry",
        {
            "rdfs:label": Text("verb"),
            "fkg:count": Plain("count"),
            "fkg:sps": Decimal("sps"),
            "fkg:textSps": Decimal("text_sps"),
            "fkg:visualSps": Decimal("visual_sps"),
            "fkg:frame": Each("units", Link(iris.FRAME)),
            "fkg:lexicalUnit": Each("units", Link(iris.UNIT)),
            "fkg:framester": Each("units", Link(iris.FRAMESTER_UNIT)),
            "fkg:synset": Link(iris.SYNSET, {"synset": "synsets"}),
            "fkg:ili": Each("verb_concepts", Link(iris.CONCEPT)),
            "fkg:community": Link(iris.COMMUNITY),
            "rdfs:seeAlso": Each("units", Link(iris.UNIT_PAGE)),
        },
    ),
    "nouns": Node(
        ["noun"],
        iris.NOUN,
        "fkg:Noun, ontolex:LexicalEntry",
        {
            "rdfs:label": Text("noun"),
            "fkg:count": Plain("count"),
            "fkg:synset": Link(iris.SYNSET),
            "fkg:ili": Link(iris.CONCEPT),
        },
    ),
    "verb_variants": Node(
        ["verb"],
        iris.VERB,
        "ontolex:LexicalEntry",
        {"owl:sameAs": Link(iris.VERB, {"verb": "usual"})},
    ),
    "noun_variants": Node(
        ["noun"],
        iris.NOUN,
        "ontolex:LexicalEntry",
        {"owl:sameAs": Link(iris.NOUN, {"noun": "usual"})},
    ),
    "clusters": Node(
        ["cluster"],
        iris.CLUSTER,
        "fkg:ArgumentCluster, skos:Concept",
        {
            "rdfs:label": Text("label"),
            "skos:prefLabel": Text("name"),
            "fkg:synset": Link(iris.SYNSET),
            "fkg:ili": Link(iris.CONCEPT),
            "fkg:member": Link(iris.NOUN, {"noun": "members"}),
        },
    ),
    "memberships": Node(
        ["noun", "cluster"],
        iris.MEMBERSHIP,
        "fkg:Membership",
        {
            "fkg:noun": Link(iris.NOUN),
            "fkg:inCluster": Link(iris.CLUSTER),
            "fkg:membershipWeight": Decimal("weight"),
            "fkg:count": Plain("count"),
        },
    ),
    "alignments": Node(
        ["verb", "frame"],
        iris.ALIGNMENT,
        "fkg:FrameAlignment",
        {
            "fkg:verb": Link(iris.VERB),
            "fkg:alignedFrame": Link(iris.FRAME),
            "fkg:confidence": Decimal("confidence", 3),
            "fkg:predicted": Plain("predicted"),
        },
    ),
    "associations": Node(
        ASSOCIATION_KEYS,
        iris.ASSOCIATION,
        "fkg:Association",
        {
            "fkg:verb": Link(iris.VERB),
            "fkg:cluster": Link(iris.CLUSTER),
            "fkg:modality": Individual("modality"),
            "fkg:weight": Decimal("weight"),
            "fkg:rank": Plain("rank"),
            "fkg:count": Plain("count"),
            "fkg:role": Each("roles", Link(iris.ROLE)),
        },
    ),
    "roles": Node(
        ROLE_KEYS,
        iris.ROLE,
        "fkg:Role",
        {
            "fkg:slot": Individual("slot", absent="none"),
            "fkg:preposition": Text("preposition", "", absent=""),
            "fkg:count": Plain("count"),
            "fkg:filler": Link(iris.NOUN, {"noun": "nouns"}),
            "fkg:frameElement": Link(iris.ELEMENT),
            "fkg:confidence": Decimal("confidence", 3),
            "fkg:example": Each("examples", Text("sentence")),
        },
        owner=("associations", "fkg:role"),
    ),
    "communities": Node(
        ["community"],
        iris.COMMUNITY,
        "fkg:VerbCommunity",
        {
            "rdfs:label": Text("label"),
            "fkg:typicalCluster": Link(iris.CLUSTER, {"cluster": "clusters"}),
            "fkg:nearestFrame": Link(iris.FRAME),
        },
    ),
    "frames": Node(
        ["frame"],
        iris.FRAME,
        "fkg:Frame",
        {
            "rdfs:label": Text("frame"),
            "fkg:inheritsFrom": Each("frame_parents", Link(iris.FRAME, {"frame": "parent"})),
            "fkg:framester": Link(iris.FRAMESTER_FRAME, where="in_framester"),
            "rdfs:seeAlso": Link(iris.FRAME_PAGE),
        },
    ),
    "elements": Node(
        ["frame", "element"],
        iris.ELEMENT,
        "fkg:FrameElement",
        {
            "rdfs:label": Text("element"),
            "fkg:elementOf": Link(iris.FRAME),
            "fkg:coreType": Individual("core_type"),
            "fkg:inheritsFrom": Each(
                "element_parents",
                Link(iris.ELEMENT, {"frame": "parent", "element": "parent_element"}),
            ),
            "fkg:framester": Link(iris.FRAMESTER_ELEMENT, where="in_framester"),
        },
    ),
    "synsets": Node(
        ["synset"],
        iris.SYNSET,
        "fkg:Synset",
        {
            "rdfs:label": Text("label"),
            "fkg:ili": Link(iris.CONCEPT),
            "fkg:framester": Link(iris.FRAMESTER_SYNSET),
        },
    ),
}
