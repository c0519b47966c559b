package main

import (
	"fmt"

	"github.com/weatherwake/weatherwake/wake/backtest"
)

// printJobs prints the mean over the jobs, whose sure wakes are pooled, and then a row for each job given.
func printJobs(policy string, jobs []job, reports []*backtest.Report) {
	fmt.Print("\n| Policy | False, % | Likeliest false, % | Missed, % | Wait, h | Calls | Sure, % | Sure that held, % | Gap |\n")
	fmt.Print("|---|---|---|---|---|---|---|---|---|\n")
	if reports[0].Polling.Wakes > 0 {
		printMean("polling every 15 minutes", reports, func(r *backtest.Report) backtest.Score { return r.Polling })
	}
	chosen := func(r *backtest.Report) backtest.Score { return r.Chosen }
	printMean(policy, reports, chosen)
	for i, j := range jobs {
		printMean(j.name, reports[i:i+1], chosen)
	}
}

func printMean(name string, reports []*backtest.Report, of func(*backtest.Report) backtest.Score) {
	var wrong, likeliest, missed, wait, calls, gap, wakes, sure, held float64
	for _, r := range reports {
		s := of(r)
		wrong, missed, wakes = wrong+s.FalsePct, missed+s.MissedPct, wakes+float64(s.Wakes)
		wait, calls = wait+s.WaitHours, calls+s.Calls
		if s.CalibrationGap == nil {
			continue
		}
		gap, likeliest = gap+*s.CalibrationGap, likeliest+*s.LikeliestFalsePct
		for _, b := range r.Reliability {
			if b.From >= target {
				sure, held = sure+float64(b.Wakes), held+float64(b.Wakes)*b.Held
			}
		}
	}
	n := float64(len(reports))
	fmt.Printf("| %s | %.1f | %.1f | %.1f | %.1f | %.1f | %.1f | %.1f | %.3f |\n",
		name, wrong/n, likeliest/n, missed/n, wait/n, calls/n, 100*sure/wakes, 100*held/sure, gap/n)
}

func printSteps(jobs []job, reports []*backtest.Report) {
	fmt.Print("\n| Job | Step | Cases | Brier | Skill | Missed, % | False, % |\n|---|---|---|---|---|---|---|\n")
	for i, r := range reports {
		for _, s := range r.Steps {
			fmt.Printf("| %s | %s %s | %d | %.4f | %.3f | %.1f | %.1f |\n",
				jobs[i].name, s.Name, s.Model, s.Cases, s.Brier, s.Skill, s.MissedPct, s.FalsePct)
		}
	}
}
