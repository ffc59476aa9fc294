//! Files are written whole or not at all.

use std::fs;
use std::io::Write;

use mva_io::WholeFile;

#[test]
fn the_old_file_stays_until_the_new_one_is_finished() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out.csv");
    fs::write(&path, "old").unwrap();
    for (finish, expected) in [(false, "old"), (true, "new")] {
        let mut file = WholeFile::create(&path).unwrap();
        file.write_all(b"new").and_then(|()| file.flush()).unwrap();
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1, "a signal would leave it");
        if finish {
            file.finish().unwrap()
        } else {
            drop(file)
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }
}

#[cfg(unix)]
#[test]
fn a_dangling_link_stays_a_link_and_a_loop_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let at = |name: &str| directory.path().join(name);
    for (target, link) in [("second", "first"), ("real.csv", "second"), ("loop", "loop")] {
        std::os::unix::fs::symlink(target, at(link)).unwrap();
    }
    let mut file = WholeFile::create(&at("first")).unwrap();
    file.write_all(b"new").and_then(|()| file.finish()).unwrap();
    assert!(at("first").is_symlink() && at("second").is_symlink());
    assert_eq!(fs::read_to_string(at("real.csv")).unwrap(), "new");
    assert!(WholeFile::create(&at("loop")).is_err() && at("loop").is_symlink());
}

#[cfg(unix)]
#[test]
fn a_file_that_is_given_open_keeps_what_it_holds() {
    use std::os::fd::AsRawFd;
    let mut log = tempfile::NamedTempFile::new().unwrap();
    log.write_all(b"old ").unwrap();
    let mut file = WholeFile::create(format!("/dev/fd/{}", log.as_raw_fd()).as_ref()).unwrap();
    file.write_all(b"new").and_then(|()| file.finish()).unwrap();
    assert_eq!(fs::read_to_string(log.path()).unwrap(), "old new");
}
