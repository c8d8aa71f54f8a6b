package command

var configCommands = []spec{}
