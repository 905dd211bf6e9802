/// The story of one trial, kept only while `fairweight trace` replays it.
///
/// Write to it with [`trace!`](crate::trace!), which formats nothing while tracing is off.
#[derive(Debug)]
pub struct Trace {
    lines: Option<Vec<String>>,
}

impl Trace {
    /// The most lines that one trace keeps. A last line says that the rest were cut.
    pub const MAX_LINES: usize = 100_000;

    /// A trace that keeps nothing.
    #[inline]
    pub const fn off() -> Self {
        Self { lines: None }
    }

    /// A trace that keeps its lines.
    pub const fn on() -> Self {
        Self { lines: Some(Vec::new()) }
    }

    /// Whether anyone is listening.
    #[inline]
    pub fn is_on(&self) -> bool {
        self.lines.is_some()
    }

    /// Adds a line, if tracing is on.
    #[cold]
    pub fn push(&mut self, line: String) {
        let Some(lines) = &mut self.lines else { return };
        if lines.len() < Self::MAX_LINES {
            lines.push(line);
        } else if lines.len() == Self::MAX_LINES {
            lines.push(Self::cut_note());
        }
    }

    /// The last line of a trace that was too long.
    #[doc(hidden)]
    pub fn cut_note() -> String {
        format!("(cut here: the limit of a trace is {} lines)", Self::MAX_LINES)
    }

    /// The lines so far.
    pub fn into_lines(self) -> Vec<String> {
        self.lines.unwrap_or_default()
    }
}

/// Adds a `format!`-style line to a [`Trace`]. While tracing is off, the arguments are not evaluated.
#[macro_export]
macro_rules! trace {
    ($trace:expr, $($format:tt)+) => {
        if $trace.is_on() {
            $trace.push(::std::format!($($format)+));
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_not_evaluated_while_tracing_is_off() {
        let mut calls = 0;
        let mut count = || {
            calls += 1;
            calls
        };
        let (mut off, mut on) = (Trace::off(), Trace::on());
        trace!(off, "{}", count());
        trace!(on, "call {}", count());
        assert_eq!(on.into_lines(), ["call 1"]);
    }

    #[test]
    fn an_endless_trace_is_cut_and_says_so() {
        let mut trace = Trace::on();
        (0..Trace::MAX_LINES + 9).for_each(|_| trace.push(String::new()));
        let lines = trace.into_lines();
        assert_eq!(lines.len(), Trace::MAX_LINES + 1);
        assert!(lines[Trace::MAX_LINES].contains("limit"));
    }
}
