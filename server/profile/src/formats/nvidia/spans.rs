//! Stretches of time that lie within each other.

pub(super) struct Span<T> {
    pub thread: i64,
    pub start: i64,
    pub end: i64,
    pub what: T,
}

pub(super) struct Nested<T> {
    /// A span comes after the one around it.
    pub spans: Vec<Span<T>>,
    pub outer: Vec<Option<usize>>,
    /// Without the spans inside.
    pub own_seconds: Vec<f64>,
}

pub(super) fn seconds(start: i64, end: i64) -> f64 {
    end.saturating_sub(start) as f64 / 1e9
}

impl<T> Nested<T> {
    /// Spans that only overlap stand side by side.
    pub(super) fn new(mut spans: Vec<Span<T>>) -> Self {
        spans.sort_by_key(|span| (span.thread, span.start, std::cmp::Reverse(span.end)));
        let mut own: Vec<i64> =
            spans.iter().map(|span| span.end.saturating_sub(span.start)).collect();
        let mut outer: Vec<Option<usize>> = Vec::with_capacity(spans.len());
        for (index, span) in spans.iter().enumerate() {
            let mut open = std::iter::successors(index.checked_sub(1), |index| outer[*index]);
            let around = open
                .find(|other| spans[*other].thread == span.thread && spans[*other].end >= span.end);
            if let Some(around) = around {
                own[around] = own[around].saturating_sub(own[index]).max(0);
            }
            outer.push(around);
        }
        Self { spans, outer, own_seconds: own.into_iter().map(|own| seconds(0, own)).collect() }
    }

    /// The innermost span at a time.
    pub(super) fn at(&self, thread: i64, time: i64) -> Option<&T> {
        let last = self
            .spans
            .partition_point(|span| (span.thread, span.start) <= (thread, time))
            .checked_sub(1);
        let mut open =
            std::iter::successors(last, |index| self.outer[*index]).map(|index| &self.spans[index]);
        open.find(|span| span.thread == thread && time <= span.end).map(|span| &span.what)
    }
}
