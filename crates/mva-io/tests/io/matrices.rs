//! Square matrices, full and triangular.

use mva_io::faer::mat;
use mva_io::{Error, Source, SquareMatrix};

use crate::options;

fn matrix(text: &str, diagonal: f64) -> Result<SquareMatrix, Error> {
    let source = Source::from_reader(text.as_bytes(), &options(|o| o.square = true))?;
    source.square_matrix(None, Some(diagonal))
}

#[test]
fn every_form_of_a_correlation_matrix() {
    let expected = mat![[1.0, 0.5, 0.2], [0.5, 1.0, -0.3], [0.2, -0.3, 1.0]];
    for (text, names) in [
        ("name,a,b,c\na,1,.5,.2\nb,.5,1,-.3\nc,.2,-.3,1", "a b c"),
        ("name,a,b,c\nc,.2,-.3,1\na,1,.5,.2\nb,.5,1,-.3", "a b c"),
        (",a,b,c\na,1,,\nb,.5,1,\nc,.2,-.3,1", "a b c"),
        ("Correlations\n\nname,a,b,c\na,1\nb,.5,1\nc,.2,-.3,1", "a b c"),
        (",a,b,c\na,1,.5,.2\nb,,1,-.3\nc,,,1", "a b c"),
        (",a,b,c\na,-\nb,.5,-\nc,.2,-.3,-", "a b c"),
        (";a;b;c\na;1\nb;0,5;1\nc;0,2;-0,3;1", "a b c"),
        ("   a   b  c\na  1\nb .5   1\nc .2 -.3  1", "a b c"),
        ("a,b,c\n1\n.5,1\n.2,-.3,1", "a b c"),
        ("  a b c\na 1\nb .5 1\nc .2 -.3 1\n\nN = 100", "a b c"),
        (",a,b,c\na,1\nb,.5,1\nc,.2,-.3,1\nNote: rounded\n*p < .05", "a b c"),
        ("Variable,1,2,3\n1. Age,1\n2. IQ,.5,1\n3. Pay,.2,-.3,1", "1 2 3"),
        ("a 1\nb .5 1\nc .2 -.3 1", "a b c"),
        ("b .5\nc .2 -.3", "x1 b c"),
        (",a,b\nb,.5\nc,.2,-.3", "a b c"),
        (",1,2,3\n1,1,.5,.2\n2,.5,1,-.3\n3,.2,-.3,1", "1 2 3"),
        ("1 a\n.5 1 b\n.2 -.3 1 c", "a b c"),
        ("1\n.5 1\n.2 -.3 1", "x1 x2 x3"),
        (".5\n.2,-.3", "x1 x2 x3"),
        ("1,.5,.2\n.5,1,-.3\n.2,-.3,1", "x1 x2 x3"),
    ] {
        let found = matrix(text, 1.0).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert!(found.values == expected, "{text}: {:?}", found.values);
        assert_eq!(found.names.to_vec().join(" "), names, "{text}");
    }
}

#[test]
fn distances_as_r_prints_them() {
    let found = matrix("  a b\nb 3\nc 4 5\n", 0.0).unwrap();
    assert!(found.values == mat![[0.0, 3.0, 4.0], [3.0, 0.0, 5.0], [4.0, 5.0, 0.0]]);
    assert_eq!(found.names.to_vec(), ["a", "b", "c"]);
}

#[test]
fn similarities_do_not_pass_for_distances_without_their_diagonal() {
    let error = matrix("50\n38 50\n20 28 50\n", 0.0).unwrap_err();
    assert!(error.to_string().contains("similarities"));
    assert_eq!(matrix("12\n30 22\n41 35 15\n", 0.0).unwrap().values.nrows(), 4);
}

#[test]
fn a_large_triangle() {
    let row = |i: usize| (0..=i).map(|j| format!("{}.25 ", i - j)).collect::<String>() + "\n";
    let text: String = (0..300).map(row).collect();
    let found = matrix(&text.replace(" 0.25 \n", " 0\n").replacen("0.25", "0", 1), 0.0).unwrap();
    assert_eq!((found.values.nrows(), found.values[(0, 299)]), (300, 299.25));
}

#[test]
fn what_is_no_matrix_is_refused() {
    let message = |text| matrix(text, 1.0).unwrap_err().to_string();
    assert!(message(",a,b,c\na,1\nb,.5,1\nc,,.3,1").contains("\"c\" with \"a\""));
    let holed = message(",a,b,c\na,1,.5,NaN\nb,.5,1,.3\nc,.2,.3,1");
    assert!(holed.contains("\"a\" with \"c\" is missing"));
    assert!(message("a,b\n1,2\n3,4\n5,6\n7,8").contains("4 rows and 2 columns"));
    assert!(message(",a,b,c\na,1,.5x,.2\nb,.5,1,.3\nc,.2,.3,1").contains("\".5x\""));
    assert!(message(",a,b,c\na,l\nb,.5,1\nc,.2,.3,1").contains("\"l\""));
    assert!(message(",a,b\na,1\nb,.5x,1").contains("\".5x\""));
}
