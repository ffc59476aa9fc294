//! Many classes and many variables, whose square tables and matrices are not formed.

use mva_discrim::{ClassMoments, Lda, Qda, Scheme, Shrinkage, Stepwise, prefers_rows};
use mva_tests::compare::{assert_close, assert_matrix_close};

use crate::{rows_of, sample};

#[test]
fn many_classes_have_a_short_report_and_the_right_counts() {
    let (x, labels) = sample(900, 3, 300, 1);
    let lda = Lda::builder().fit(&x, &labels).unwrap();
    assert!(lda.to_string().contains("the first 100 of 300 classes"));
    assert_eq!(lda.class_distances_from(7..9), lda.class_distances().subrows(7, 2));

    let checked = lda.cross_validate(&x, &labels, Scheme::Auto).unwrap();
    let predicted = checked.classification().predicted().labels::<usize>().unwrap();
    let mut expected = vec![vec![0; 300]; 300];
    labels.iter().zip(predicted).for_each(|(&truth, assigned)| expected[truth][assigned] += 1);
    assert_eq!(checked.rates().confusion(), expected);
    assert!(checked.to_string().contains("Most often taken for"));
}

#[test]
fn many_small_classes_are_fitted_from_their_rows() {
    let (x, labels) = sample(1290, 200, 430, 2);
    assert!(prefers_rows(1290, 200, 430));
    let (moments, some) = (ClassMoments::new(&x, &labels).unwrap(), x.subrows(0, 20));
    let lda = Lda::builder().fit(&x, &labels).unwrap();
    let expected = Lda::builder().fit_moments(&moments).unwrap().squared_distances(some).unwrap();
    assert_matrix_close(lda.squared_distances(some).unwrap().as_ref(), expected.as_ref(), 1e-10);
    let builder = Stepwise::builder().enter(1e-20);
    let (found, expected) =
        (builder.fit(&x, &labels).unwrap(), builder.fit_moments(&moments).unwrap());
    assert!(!found.columns().is_empty() && found.columns() == expected.columns());

    let checked = lda.cross_validate(&x, &labels, Scheme::HoldOut(0.3)).unwrap();
    let tested = checked.held_out().unwrap();
    let rest: Vec<usize> = (0..1290).filter(|row| !tested.contains(row)).collect();
    let own: Vec<usize> = rest.iter().map(|&row| labels[row]).collect();
    let refitted = Lda::builder().fit(&rows_of(x.as_ref(), rest), &own).unwrap();
    let expected = refitted.posteriors(&rows_of(x.as_ref(), tested.iter().copied())).unwrap();
    assert_matrix_close(checked.classification().posteriors(), expected.as_ref(), 1e-8);

    // γ does not depend on the classes once their means are the same.
    let centred = mva_discrim::faer::Mat::from_fn(1290, 200, |i, j| {
        x[(i, j)] + x[(i, 0)]
            - moments.by_class()[labels[i]].means()[j]
            - moments.by_class()[labels[i]].means()[0]
    });
    let shrinkage = |labels: &[usize]| {
        Lda::builder().shrinkage(Shrinkage::LedoitWolf).fit(&centred, labels).unwrap().shrinkage()
    };
    let halves: Vec<usize> = labels.iter().map(|class| class % 2).collect();
    assert_close(&[shrinkage(&labels)], &[shrinkage(&halves)], 1e-10);
}

/// One p × p matrix would take 20 GB.
#[test]
fn shrunken_qda_needs_no_square_matrix() {
    let (x, labels) = sample(12, 50_000, 2, 3);
    let qda =
        Qda::builder().shrinkage(Shrinkage::LedoitWolf).pooling(0.5).fit(&x, &labels).unwrap();
    assert_eq!(qda.cross_validate(&x, &labels, Scheme::Folds(3)).unwrap().rates().errors(), 0);
}
