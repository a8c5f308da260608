//! The table, put together from each topic's rows.

use std::sync::LazyLock;

use crate::{
    audio, creation, directory, fl, models, pages, search, setup, sketch, table::Table, toolsets, voice,
};

/// Every operation.
pub fn table() -> &'static Table {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        let topics = [
            fl::operations(table),
            sketch::operations(),
            models::operations(),
            setup::operations(),
            sketch::proposals::operations(),
            search::operations(table),
            directory::operations(table),
            pages::operations(),
            toolsets::operations(table),
            voice::operations(),
            audio::operations(),
            creation::operations(table),
        ];
        Table(topics.into_iter().flatten().collect())
    });
    &TABLE
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_row_has_a_topic_and_a_name_of_its_own() {
        let mut names = HashSet::new();
        for operation in table().all() {
            assert!(names.insert(operation.name()), "{} of {}", operation.name(), operation.topic());
            assert!(operation.action().is_none_or(|action| names.insert(action)), "{}", operation.name());
        }
    }
}
