package registry

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// secondsBits are few enough for a Duration to hold.
const secondsBits = 31

// rateLimitNote says what the limit on pulls is, and when more are allowed. Docker Hub's header looks like
// "100;w=21600". Unless it says when the window ends, all that is known is its length.
func rateLimitNote(header http.Header, now time.Time) string {
	pulls, length, _ := strings.Cut(header.Get("RateLimit-Limit"), ";w=")
	window, ok := parseSeconds(length)
	if !ok {
		return ""
	}
	wait := window
	if reset, ok := parseSeconds(header.Get("RateLimit-Reset")); ok {
		wait = min(wait, reset)
	}
	if asked := retryAfter(header); asked > 0 {
		wait = asked
	}
	const format = " (the limit is %.20s pulls in %.20s seconds, and the quota returns by %s)"
	return fmt.Sprintf(format, pulls, length, now.Add(wait).Format("2006-01-02 15:04:05 MST"))
}

// retryAfter returns the wait that a host asks for, in seconds or as a date, or 0.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if wait, ok := parseSeconds(value); ok {
		return wait
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

func parseSeconds(text string) (time.Duration, bool) {
	seconds, err := strconv.ParseUint(text, 10, secondsBits)
	return time.Duration(seconds) * time.Second, err == nil
}
