package wakehttp_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/wake/wakehttp"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

func TestObservationsSettleOnlyTheirOwnersWakes(t *testing.T) {
	a := newAPI(t, waketest.Config{})
	a.handler = must(wakehttp.New(wakehttp.Config{Engine: a.world.Engine, Owner: func(r *http.Request) (string, error) { return r.Header.Get("Owner"), nil }}))
	const (
		acme, rival = "Owner: acme", "Owner: rival"
		request     = `{` + site + `,"rules":["temperature_c > 5"],"for_hours":1,"station":"north-mast"}`
		frost       = `{"station":"North-Mast","hours":[{"start":"2027-03-01T01:00:00+01:00","temperature_f":32,"precip_mm":null}]}`
	)
	own, other := a.call("POST /v1/wakes", request, 201, acme), a.call("POST /v1/wakes", request, 201, rival)
	a.world.Advance(2 * time.Hour)

	a.call("POST /v1/observations", frost, 401)
	a.call("POST /v1/observations", frost, 200, acme).Has(t, want{"hours": "1", "from": `"2027-03-01T00:00:00Z"`})
	a.call("GET "+path(own), "", 200, acme).Has(t, want{"outcome.result": `"failed"`, "outcome.rules.0.by": "5"})
	a.call("GET "+path(other), "", 200, rival).Has(t, want{"outcome.result": `"unknown"`})

	a.call("POST /v1/observations", strings.Replace(frost, ":32", ":68", 1), 200, rival)
	a.call("GET "+path(own), "", 200, acme).Has(t, want{"outcome.result": `"failed"`})
	a.call("GET "+path(other), "", 200, rival).Has(t, want{"outcome.result": `"held"`})
}

func TestBadObservationsAreRefusedByField(t *testing.T) {
	a := newAPI(t, waketest.Config{})
	const start = `"start":"2027-02-28T09:00:00Z"`
	for _, tc := range []struct{ hour, field, says string }{
		{`null`, "hours[1]", "must be an object"},
		{`{` + start + `,"wind_kmh":3}`, "hours[1]", "wind_kmh"},
		{`{` + start + `,"precip_mm":"wet"}`, "hours[1]", "must be a number"},
		{`{"start":"yesterday","precip_mm":0}`, "hours[1]", "RFC 3339"},
		{`{"precip_mm":0}`, "hours[1]", "start"},
		{`{"start":"2027-02-28T09:30:00Z","precip_mm":0}`, "hours", "whole UTC hour"},
	} {
		reply := a.call("POST /v1/observations", `{"station":"north-mast","hours":[{`+start+`,"precip_mm":0},`+tc.hour+`]}`, 422)
		reply.Has(t, want{"field": `"` + tc.field + `"`})
		reply.Says(t, tc.says)
	}
	a.call("POST /v1/previews", `{`+calm+`,"station":"north-mast"}`, 200).Says(t, "no hours have been sent")
}
