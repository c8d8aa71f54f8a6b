package period_test

import (
	"fmt"
	"log"
	"time"

	"github.com/rankd/rankd/period"
)

func Example() {
	zone, err := period.LoadZone("America/New_York")
	if err != nil {
		log.Fatal(err)
	}
	c := period.Calendar{Zone: zone, WeekStart: time.Monday}

	// New York sets its clocks back on this night.
	now := time.Date(2027, time.November, 7, 6, 30, 0, 0, time.UTC)
	today := c.At(period.Day, now)
	fmt.Println(c.Name(today), "lasts", today.End.Sub(today.Start))
	fmt.Println("kept for 30 days, it expires at", c.Expiry(today, 30))

	hour := c.At(period.Hour, now)
	fmt.Println(c.Name(hour), "follows", c.Name(c.Add(hour, -1)))
	// Output:
	// 2027-11-07 lasts 25h0m0s
	// kept for 30 days, it expires at 2027-12-08 00:00:00 -0500 EST
	// 2027-11-07T01-05:00 follows 2027-11-07T01-04:00
}
