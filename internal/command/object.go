package command

var objectCommands = []spec{}
