package cli_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/wake"
)

func TestAnUpdateShowsTheOptionsThatItLeaves(t *testing.T) {
	s := newShell(t)
	id := value[wake.Wake](s, "register "+lift).ID
	s.expect("status "+id, 0, "Options lead 6 h Next check")
	s.expect("update "+id+" --guard --repeat --notify-between 7-20 --min-notice-hours 2 --confirmations 2 --station KRDU --confidence 0.9 --not-before 2027-03-02T07:00Z", 0,
		"Options not before Tue 2 Mar 07:00 UTC; lead 8 h; notice 2 h; 2 confirmations; confidence 0.9; watch; guard; repeat; notify between 07:00..20:00; station KRDU")
}

func TestABlankFlagResetsNothingButTheLabel(t *testing.T) {
	s := newShell(t)
	id := value[wake.Wake](s, "register "+lift+"--label Roof --within-hours 200").ID
	for _, flag := range []string{"expires-at", "not-before", "notify-between", "timezone", "source", "station", "resume"} {
		s.expect("update "+id+" --"+flag+" ''", 2, "--"+flag+" is blank", "--clear "+flag)
	}
	if w := value[wake.Wake](s, "update "+id+" --label ''"); w.Label != "" || w.Revision != 2 {
		t.Errorf("got the label %q at revision %d", w.Label, w.Revision)
	}
}
