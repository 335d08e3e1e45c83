"""The tables. A database at version N has had the first N migrations: append, never edit."""

APPLICATION_ID = int.from_bytes(b"Cusp")

_FIRST = """
CREATE TABLE patients (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    key        TEXT NOT NULL UNIQUE,  -- random: names the photo folder, and the patient in exports
    name       TEXT NOT NULL,
    reference  TEXT NOT NULL,
    groups     TEXT NOT NULL,
    search     TEXT NOT NULL,         -- the three above, without case or accents
    last_visit INTEGER
) STRICT;
CREATE INDEX patients_by_reference ON patients (reference);

CREATE TABLE visits (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    patient  INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE,
    day      TEXT NOT NULL,
    age      REAL,
    upper    TEXT,                    -- mirror or direct, for each arch
    lower    TEXT,
    origin   TEXT,                    -- the folder that it was imported from
    revision INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX visits_by_patient ON visits (patient, day);

CREATE TABLE photos (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    visit    INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
    sha256   TEXT NOT NULL,
    name     TEXT NOT NULL,
    slot     TEXT,
    added_by TEXT NOT NULL,
    added_at TEXT NOT NULL,
    UNIQUE (visit, sha256)
) STRICT;
CREATE INDEX photos_by_content ON photos (sha256);

-- What the models said. Screening again adds a row.
CREATE TABLE screenings (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    photo  INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    at     TEXT NOT NULL,
    models TEXT NOT NULL,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX screenings_by_photo ON screenings (photo);

-- What clinicians said. Undoing adds a row.
CREATE TABLE corrections (
    visit    INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    author   TEXT NOT NULL,
    at       TEXT NOT NULL,
    edits    TEXT NOT NULL,
    undoes   INTEGER,
    PRIMARY KEY (visit, revision)
) STRICT;

CREATE TRIGGER screenings_stay BEFORE UPDATE ON screenings
BEGIN SELECT raise(ABORT, 'screenings are append-only'); END;
CREATE TRIGGER corrections_stay BEFORE UPDATE ON corrections
BEGIN SELECT raise(ABORT, 'corrections are append-only'); END;
CREATE TRIGGER corrections_go_only_with_their_visit BEFORE DELETE ON corrections
WHEN EXISTS (SELECT 1 FROM visits WHERE id = old.visit)
BEGIN SELECT raise(ABORT, 'corrections are append-only'); END;

-- Both follow from the tables above, and are written in the same transaction as each change.
-- A migration that changes their JSON empties `charts`: both are then made again at the start.
CREATE TABLE charts (
    visit INTEGER PRIMARY KEY REFERENCES visits ON DELETE CASCADE,
    chart TEXT NOT NULL
) STRICT;
CREATE TABLE summaries (
    visit     INTEGER PRIMARY KEY REFERENCES visits ON DELETE CASCADE,
    stage     TEXT NOT NULL,
    urgency   INTEGER NOT NULL,
    uncertain INTEGER NOT NULL,
    summary   TEXT NOT NULL
) STRICT;
"""

MIGRATIONS: tuple[str, ...] = (_FIRST,)
