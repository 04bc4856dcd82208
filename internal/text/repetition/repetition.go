// Package repetition detects loops in a model's output: one piece of text, over
// and over. Start with [Find] and [AtEnd].
package repetition

// Loop is the bytes from Start to End, which repeat every Period bytes.
type Loop struct{ Start, End, Period int }

// endingAt returns the longest stretch with the given period that ends at end.
func endingAt(s string, end, period int) Loop {
	start := end - period
	for start > 0 && s[start-1] == s[start-1+period] {
		start--
	}
	return Loop{start, end, period}
}

// Find returns a loop for which tooLong is true, given the repeated unit and the
// loop's length in bytes. It prefers short periods, and then late loops.
func Find(s string, maxPeriod int, tooLong func(unit string, length int) bool) (Loop, bool) {
	for period := 1; period <= min(maxPeriod, len(s)/2); period++ {
		for end := len(s); end >= 2*period; {
			if s[end-period] != s[end-2*period] { // no loop can end within this period
				end -= period
				continue
			}
			loop := endingAt(s, end, period)
			if length := end - loop.Start; length >= 2*period && tooLong(s[end-period:end], length) {
				return loop, true
			}
			end = loop.Start + period - 1
		}
	}
	return Loop{}, false
}

// AtEnd returns the loop in which a cut-off answer ends. Such a model would fill
// any token limit.
func AtEnd(s string) (Loop, bool) {
	// No real page ends in so long a stretch of so many repeats.
	const minBytes, minRepeats = 800, 4
	for period := 1; period <= len(s)/minRepeats; period++ {
		if loop := endingAt(s, len(s), period); loop.End-loop.Start >= max(minBytes, minRepeats*period) {
			return loop, true
		}
	}
	return Loop{}, false
}
