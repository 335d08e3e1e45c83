"""What people read: HTML, PDF, spreadsheet and FHIR. Import from the module that you need."""
