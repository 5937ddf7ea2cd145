package logs

import (
	"regexp"
	"strings"
)

// helmWords come before a request that Helm has made for a chart: its errors, Flux's for it, and its command at
// a prompt. They are squeezed, and in their own case.
var helmWords = regexp.MustCompile(`Error:(?:INSTALLATIONFAILED|UPGRADEFAILED|failedtodorequest|failedtoperform|` +
	`authenticatingto|couldnotdownload|Get"https)|chartpullerror|[$#]helm`)

// isHelms tells Helm's failed request from a node's, which reads the same but for the runtime's words before it.
// The text before previousEnd belongs to an earlier failure.
func (s *statement) isHelms(f failure, previousEnd int) bool {
	isBareRequest := strings.HasPrefix(f.head.lead.phrase, "/")
	if !isBareRequest {
		return false
	}
	from := max(previousEnd, f.head.start-reach)
	return helmWords.MatchString(s.exact[from:f.head.end])
}

// helmSymptom names no image, since what Helm asks for is a chart.
func helmSymptom(pull Symptom) Symptom {
	symptom := Symptom{Cause: pull.Cause, Helm: true, Host: pull.Host, Quote: pull.Quote}
	if symptom.Host == "" {
		symptom.Host = pull.Image.Host
	}
	return symptom
}
