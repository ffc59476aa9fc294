//! The one check that is made before any allocation that grows faster than the input.

use std::path::Path;
use std::sync::LazyLock;

use mva_core::DataError;

/// Refuses to hold `values` further numbers, described as `what`, if this process cannot have them.
///
/// Call it once with the peak of a job, so that the job is refused before any of its work is done.
/// The limits are the machine's memory, that of the container, and those set with `ulimit`.
pub fn check_memory(values: u128, what: &str) -> Result<(), DataError> {
    // Asking the system costs more than a small fit.
    const SMALL: u128 = 1 << 24;
    static CAPACITY: LazyLock<u128> =
        LazyLock::new(|| container_limits().into_iter().fold(physical_memory(), u128::min));
    let bytes = values.saturating_mul(8);
    if values < SMALL || (bytes <= *CAPACITY && can_reserve(bytes as usize)) {
        Ok(())
    } else {
        Err(too_large(values, what))
    }
}

pub(crate) fn too_large(values: u128, what: &str) -> DataError {
    DataError::TooLarge { what: what.to_owned(), bytes: values.saturating_mul(8) }
}

/// Whether the process's own limits leave room. No page is touched, so asking takes microseconds.
fn can_reserve(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_granted = trial.try_reserve_exact(bytes).is_ok();
    // The optimiser may otherwise drop an allocation that nothing uses.
    std::hint::black_box(trial);
    is_granted
}

#[allow(unsafe_code)]
fn physical_memory() -> u128 {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        // SAFETY: sysconf only reads system settings.
        let sizes = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|n| unsafe { libc::sysconf(n) });
        if let [Ok(pages), Ok(page)] = sizes.map(u128::try_from) {
            return pages * page;
        }
    }
    isize::MAX as u128
}

/// The limits of the Linux control groups that hold this process; none on other systems.
///
/// A process that exceeds one is killed when it touches the memory, not refused when it asks.
fn container_limits() -> Vec<u128> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    limits_of_groups(&groups, Path::new("/sys/fs/cgroup"))
}

/// Each line of `groups` is "number:controllers:path", with no controllers in version 2.
fn limits_of_groups(groups: &str, root: &Path) -> Vec<u128> {
    let mut limits = Vec::new();
    for line in groups.lines() {
        let (folder, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => (root.to_owned(), "memory.max", group),
            [_, "memory", group] => (root.join("memory"), "memory.limit_in_bytes", group),
            _ => continue,
        };
        for group in Path::new(group.trim_prefix('/')).ancestors() {
            let limit = std::fs::read_to_string(folder.join(group).join(file)).unwrap_or_default();
            limits.extend(limit.trim().parse::<u128>().ok());
        }
    }
    limits
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn the_limits_of_enclosing_groups_count_too() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("jobs/7/memory.max", "max\n"),
            ("jobs/memory.max", "4000\n"),
            ("memory/memory.limit_in_bytes", "9000\n"),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        let groups = "4:memory:/elsewhere\n3:cpu:/jobs\n0::/jobs/7\n";
        assert_eq!(super::limits_of_groups(groups, root.path()), [9000, 4000]);
    }
}
