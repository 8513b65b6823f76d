"""The features that a new parser learns with. A parser's file keeps its own.

A term is `node.column`: the nodes are listed beside each step, and the columns in token_table.py.
"""


def _lines(text: str) -> list[str]:
    return [template.strip() for template in text.replace("\n", ",").split(",") if template.strip()]


TEMPLATES = {
    "sentences": _lines("""
        p1.form w.spaced w.case, p1.shape p1.case w.case, p1.form w.form w.spaced, p2.form p1.form
        p2.form p1.form w.case w.spaced, p1.form p1.spaced w.spaced w.shape, w.form w.case
        p1.last w.case w.listed, p1.last p1.case w.usual_middle w.case, p1.form w.distance
        p1.form w.form n1.case n1.spaced, p2.shape p2.case p1.form w.case, p3.shape p2.shape p1.form
        p1.last w.case n1.form, p1.last w.usual_coarse n1.usual_coarse, p2.coarse p1.form
        p1.form start.form, p1.form p2.form n1.usual_fine, p1.form p2.form n2.usual_fine
    """),
    "tags": _lines("""
        w.form, w.form w.case, w.prefix, w.last w.case, w.last_two, w.last_three, w.last_four
        w.shape w.case w.opens w.listed, w.coarse, w.middle, w.fine, w.usual_middle w.case
        p1.tag, p2.tag p1.tag, p1.tag w.form, p1.tag w.coarse, p1.tag w.last_two, p1.form, p2.form
        p1.middle, p1.form w.form, w.form n1.form, n1.form, n2.form, n1.middle, n1.last_three
        n1.coarse w.coarse, w.form n1.coarse, n1.coarse n2.coarse, p1.tag n1.coarse
        p1.case w.case n1.case p1.opens, w.shape w.spaced n1.spaced w.last
    """),
    "moves": _lines("""
        s0.form s0.tag, s0.form, s0.tag s0.second_tag, b0.form b0.tag, b0.form
        b0.tag b0.second_tag, b1.form, b1.tag b1.second_tag, b2.form, s1.form s1.tag, s1.middle
        s0.form b0.form, s0.form b0.tag, s0.tag b0.form, s0.tag b0.tag s0.distance
        s0.second_tag b0.tag, s0.tag b0.second_tag, s0.middle b0.tag, s0.tag b0.middle
        s0.coarse b0.coarse, s0.middle b0.middle, s0.fine b0.tag, s0.tag b0.fine
        s1.form s0.form, s1.form s0.tag, s1.tag s0.form, s1.tag s0.tag s1.distance
        s1.coarse s0.coarse, s1.middle s0.middle, s1.tag s0.middle
        s1.tag s0.tag b0.tag, s1.tag s0.tag b0.form, s1.tag s0.form b0.tag, s2.tag s1.tag s0.tag
        s2.tag s1.tag s0.tag b0.tag, s0.tag b0.tag b1.tag, s0.tag b0.form b1.tag
        s0.tag b0.tag b1.form, b0.tag b1.tag b2.tag, s0.tag b0.tag b1.tag b2.tag
        b0.form b1.tag b2.tag b3.tag, s1.tag s0.tag b0.tag b1.tag, b0.form b1.form
        s0.tag b0.coarse b1.coarse, s0.form b0.form b1.tag, s0.middle b0.form
        s0.tag s0.lefts, s0.tag s0.rights, b0.tag b0.lefts, s1.tag s1.lefts, s1.tag s1.rights s0.tag
        s0.tag b0.tag b0.lefts, s0.tag s0.lefts b0.tag, s1.tag s0.tag s0.lefts
        s0.form b0.lefts, s0.tag s0.rights b0.form, s0.tag s0l.form, s0.tag s0r.form b0.tag
        s1.tag s0.tag s0l.form, s1.form s0l.form, s1.middle s0l.form, s0.tag b0.tag b0l.form
        s0.form b0l.form, s0.middle b0l.form, s0l.form s0.form, s0l.form b0.form s0.tag
        s0.tag s0r.relation s0r2.relation, s0.tag s0l.relation s0l2.relation
        s1.tag s1r.relation s0.tag s0l.relation, s0.tag s0r.relation b0.tag b0l.relation
        s1.tag s1l.form s0.tag, s0p.tag s0f.tag s0.tag, b0p.form b0f.form, s0p.form s0f.form
        s0.form s0.distance, s0.case b0.case b1.case b0.tag, s0.tag b0.form b0.spaced b1.spaced
        s0.tag s0l.relation b0.form b1.tag, s1.tag s0l.relation b0.tag b0l.relation
    """),
    "relations": _lines("""
        d.form h.distance, d.tag d.distance, d.middle h.distance, h.form h.distance, h.middle
        d.tag h.tag h.distance, d.second_tag h.second_tag h.distance, d.form h.tag, d.tag h.form
        d.coarse h.coarse h.distance, d.tag d.lefts h.distance, dl.form h.tag h.distance
        dl.form h.form, h.lefts d.tag h.distance, h.rights d.tag h.distance, df.form d.tag
        dp.form d.tag, dn.form d.tag, next.tag d.tag h.tag, dr.relation d.tag
        d.case h.case d.tag h.distance, hl.form d.tag h.distance, below.tag d.tag h.distance
    """),
    "names": _lines("""
        h.form, first.form, last.form, inner.form, h.coarse, h.middle, h.fine, first.coarse
        first.middle, first.fine, last.coarse, last.middle, last.fine, last.usual_middle
        last.last_two, last.last_three, first.prefix, first.listed h.distance, last.listed h.case
        h.tag h.shape, p1.form, p2.form p1.form, n1.form, n1.form n2.form, p1.middle, n1.middle
        h.relation, h.relation g.form, h.relation g.middle, l.form, r.form, r.relation r.middle
        h.lefts
    """),
}
