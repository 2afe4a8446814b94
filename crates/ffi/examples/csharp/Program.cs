using System;

static class Program
{
    static int Main(string[] args)
    {
        switch (args.Length == 1 ? args[0] : null)
        {
            case "port": Port.Run(); return 0;
            case "guards": Guards.Run(); return 0;
            case "checks": BindingChecks.Run(); return 0;
            default: Console.Error.WriteLine("usage: Embed port|guards|checks"); return 2;
        }
    }
}
