// Package layout tests the shape of the repository: that imports point down its
// layers, and that the root holds only the public face.
package layout
