// Package browsertest tests the dashboard in headless Chromium.
//
// The tests are the *.test.js files, written with Playwright. The Go test runs
// them in one browser, and starts a server for each that asks, with a clock that
// stands still until it is moved. screenshot.js makes the picture in the documentation.
package browsertest
