package command

var counterCommands = []spec{}
