package command

var stringCommands = []spec{}
