package rowfile

import "testing"

// These tests are of files that would read without a fault, and give a wrong ranking.

func TestTruncatedStream(t *testing.T) {
	stream := Options{Stream: true, MayBeTruncated: true}
	run(t, []fileCase{
		{"in a score", "a,1\nb,25", stream, rows("a=1", "bad f:2: the last row has no line end...")},
		{"in the first row", "b,25", stream, rows("bad f:1: the last row has no line end...")},
		{"in a blank row", "a,1\n ", stream, rows("a=1")},
	})
}

func TestRoundedIDs(t *testing.T) {
	var cases []fileCase
	for _, id := range []string{"7.65612E+16", "7,65612E+16", "1E+17", "7.656119e+16", "7.6561198E16"} {
		file := "member;score\n" + id + ";1\n"
		cases = append(cases,
			fileCase{id, file, Options{}, rows(`bad f:2: the member "` + id + `" looks like a long number that a spreadsheet has rounded...`)},
			fileCase{id + " kept", file, Options{KeepScientific: true}, rows(id + "=1")})
	}
	run(t, append(cases, []fileCase{
		{"an event's", "member,score,id\na,1,1.2E+15\n", Options{Events: true}, rows(`bad f:2: the id "1.2E+15" looks like...`)},
		{"JSON", `{"member":7.65612e+16,"score":1}`, Options{}, rows(`bad f:1: the member "7.65612e+16" looks like...`)},
		{"an export that was saved again", "rank,member,score,escaped\n1,7.65612E+16,1,\n", Options{}, rows("bad f:2: the member...")},
		{"others", "5e12,1\n76561198000000001,2\n1.5,3\n", Options{}, rows("5e12=1", "76561198000000001=2", "1.5=3")},
	}...))
}

func TestNulls(t *testing.T) {
	const header = "member,score,time,id,meta\n"
	events := Options{Events: true}
	run(t, []fileCase{
		{"databases", header + `a,1,\N,\N,\N` + "\nb,2,NULL,\"NULL\",NULL\nc,3,null,null,null\n", events, rows("a=1", "b=2", "c=3")},
		{"other programs", header + "a,1,NaT,NaN,None\nb,2,NA,#N/A,NA\n", events, rows("a=1 meta:None", "b=2 meta:NA")},
		{"members", header + "NULL,1\n\\N,2\n", events, rows("NULL=1", "bad f:3: the member is missing")},
		{"JSON", `{"member":"a","score":1,"id":"NULL","meta":"NULL"}`, events, rows("a=1 meta:NULL")},
	})
}

func TestPointsThatMayGroupThousands(t *testing.T) {
	const doubt = `every fraction has three digits and other scores are whole, so the score "12.500" is ambiguous: give --decimal point for 12.500, or --decimal comma for 12500`
	const file = "anna,12.500\nbernd,950\n"
	run(t, []fileCase{
		{"fraction first", file, Options{}, rows("anna=12.5", "bernd=950", "fatal f:1: "+doubt)},
		{"whole first", "bernd,-950\nanna,12.500\n", Options{}, rows("bernd=-950", "anna=12.5", "fatal f:2: "+doubt)},
		{"comma", "anna,\"12,500\"\nbernd,950\n", Options{}, rows(`bad f:1: the score "12,500" is ambiguous: give --decimal point for 12500, or --decimal comma for 12.500`, "bernd=950")},
		{"JSON strings", `[{"name":"a","score":"12.500"},{"name":"b","score":"950"}]`, Options{}, rows("a=12.5", "b=950", "fatal f:1: "+doubt)},
		{"JSON numbers", `[{"name":"a","score":12.500},{"name":"b","score":950}]`, Options{}, rows("a=12.5", "b=950")},
		{"a stream stops at once", "bernd,950\nanna,12.500\nc,1\n", Options{Stream: true}, rows("bernd=950", "fatal f:2: "+doubt)},
		{"point by flag", file, Options{Decimal: "point"}, rows("anna=12.5", "bernd=950")},
		{"comma by flag", file, Options{Decimal: "comma"}, rows("anna=12500", "bernd=950")},
		{"a later fraction", file + "c,1.25\n", Options{}, rows("anna=12.5", "bernd=950", "c=1.25")},
		{"no thousands begin with 0", file + "c,0.125\n", Options{}, rows("anna=12.5", "bernd=950", "c=0.125")},
		{"lap times", "a,59.120\nb,61.004\n", Options{}, rows("a=59.12", "b=61.004")},
		{"a later million", "a,12.500\nb,1.200.000\n", Options{}, rows("a=12.5", `bad f:2: the score "1.200.000" needs --decimal comma...`)},
	})
}

func TestTotals(t *testing.T) {
	var cases []fileCase
	for _, label := range []string{"Grand Total", "Gesamtergebnis", "Rot Ergebnis", "Total général", "Sous-total", "Eindtotaal", "Общий итог", "Genel Toplam", "红队 汇总", "総計", "총합계", "SUM:"} {
		file := "a,1\nb,2\n" + label + ",3\n"
		cases = append(cases,
			fileCase{label, file, Options{}, rows("a=1", "b=2", "bad f:3: "+quote([]byte(label))+" is the sum of the rows above: remove it, or give --keep-totals if it is a member")},
			fileCase{label + " kept", file, Options{KeepTotals: true}, rows("a=1", "b=2", label+"=3")})
	}
	const bad = "bad ..."
	run(t, append(cases, []fileCase{
		{"subtotals", "a,1\nb,2\nRed Total,3\nc,4\nd,6\nBlue Total,10\nTotal,13\n", Options{}, rows("a=1", "b=2", bad, "c=4", "d=6", bad, bad)},
		{"groups of one", "a,1\nRed Total,1\nb,2\nBlue Total,2\nTotal,6\n", Options{}, rows("a=1", bad, "b=2", bad, bad)},
		{"two levels", "a,1\nA Total,1\nEU Total,1\nb,2\nB Total,2\nc,4\nC Total,4\nUS Total,6\n", Options{}, rows("a=1", bad, bad, "b=2", bad, "c=4", bad, bad)},
		{"over a blank name", "a,1\n,5\nb,2\nTotal,8\n", Options{}, rows("a=1", bad, "b=2", bad)},
		{"first", "Total,3\nb,2\na,1\n", Options{}, rows("Total=3", "b=2", "a=1", `fatal f:1: "Total" is the sum of the rows below...`)},
		{"JSON", `[{"name":"a","score":1},{"name":"b","score":2},{"name":"Total","score":3}]`, Options{}, rows("a=1", "b=2", bad)},
		{"only the arithmetic", "a,1\nb,2\nSummer,3\nTotally,6\n", Options{}, rows("a=1", "b=2", "Summer=3", "Totally=6")},
		{"only the word", "a,5\nTotal War,5\nRed Total,4\n", Options{}, rows("a=5", "Total War=5", "Red Total=4")},
	}...))
}

func TestATimeColumnOfDurations(t *testing.T) {
	const file = "name,score,Time\na,1,01:23\n"
	run(t, []fileCase{
		{"refused", file, Options{Events: true}, rows(`bad f:2: the time "01:23" is not understood...`)},
		{"ignored", file, Options{Events: true, Time: "none"}, rows("a=1")},
	})
}
