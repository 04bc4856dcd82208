package compattest

import "testing"

func TestOnlyALossCounts(t *testing.T) {
	want := parse(t, []byte(`{"a":[1,{"b":"c"}],"time":1766656800000000001}`))
	for got, losses := range map[string]int{
		`{"a":[1,{"b":"c","added":2}],"time":1766656800000000001}`: 0,
		`{"a":[1,{"b":"c"}],"time":1766656800000000002}`:           1,
		`{"a":[1,{"renamed":"c"}],"time":1766656800000000001}`:     1,
		`{"a":[1],"time":[]}`: 2,
	} {
		if found := lost("", want, parse(t, []byte(got))); len(found) != losses {
			t.Errorf("%s: %q", got, found)
		}
	}
}
