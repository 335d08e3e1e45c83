"""The web app's patients, visits, photos and corrections: SQLite beside a folder of photos."""
