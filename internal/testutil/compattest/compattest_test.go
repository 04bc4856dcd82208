package compattest

import "testing"

func TestOnlyMissingValuesAreReported(t *testing.T) {
	want := parse(t, []byte(`{"a":[1,{"b":"c"}],"time":1766656800000000001}`))
	for got, missing := range map[string]int{
		`{"a":[1,{"b":"c","added":2}],"time":1766656800000000001}`: 0,
		`{"a":[1,{"b":"c"}],"time":1766656800000000002}`:           1,
		`{"a":[1,{"renamed":"c"}],"time":1766656800000000001}`:     1,
		`{"a":[1],"time":[]}`: 2,
	} {
		if found := missingValues("", want, parse(t, []byte(got))); len(found) != missing {
			t.Errorf("%s: %q", got, found)
		}
	}
}
