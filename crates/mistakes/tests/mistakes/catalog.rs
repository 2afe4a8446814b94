//! The catalog itself.

use std::collections::BTreeSet;

use tickproof_mistakes::{Mistake, NaivePort};

use crate::{GOLDEN, assert_none, fresh, passes};

#[test]
fn ids_are_distinct() {
    let ids: BTreeSet<&str> = Mistake::ALL.iter().map(|mistake| mistake.id()).collect();
    assert_eq!(ids.len(), Mistake::ALL.len());
}

#[test]
fn every_form_is_a_mistake() {
    // The forms of `other-frame` include the frame that the port declares.
    let mistakes = Mistake::ALL.iter().filter(|&&it| it != Mistake::OtherFrame);
    let forms = mistakes.flat_map(|&it| (0..it.forms()).map(move |form| (it, form)));
    let harmless = forms.filter(|&(mistake, form)| {
        let (right, wrong) = (NaivePort::default(), NaivePort::default().with_form(mistake, form));
        let golden = GOLDEN.iter().filter(|case| mistake.mechanics().contains(&case.mechanic()));
        let mut cases = golden.chain(mistake.mechanics().iter().flat_map(|&it| fresh(it)));
        !cases.any(|case| !passes(&wrong, case) && passes(&right, case))
    });
    assert_none(harmless.map(|(mistake, form)| format!("{mistake}, form {form}")));
}
