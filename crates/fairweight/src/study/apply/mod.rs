//! Writes changed parameters back into a study and its tables.

mod transaction;
