/// The exit status. A command that returns an error ends as [`Status::Unusable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// Everything agreed.
    Success = 0,
    /// A case failed.
    Failed = 1,
    /// Bad usage or input, a port that did not start, or no case to run.
    Unusable = 2,
}
