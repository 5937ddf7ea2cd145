package internet

// Rules is for the tests that scan.
var Rules = rules
