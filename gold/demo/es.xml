<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="es">
  <siteinfo>
    <sitename>Demo wiki (model-written)</sitename>
    <dbname>demo</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">Archivo</namespace>
      <namespace key="10" case="first-letter">Plantilla</namespace>
      <namespace key="14" case="first-letter">Categoría</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Sol</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>101</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">El '''Sol''' es la [[estrella]] situada en el centro del [[sistema solar]]. Se compone sobre todo de hidrógeno y helio, y su [[gravedad]] mantiene unido el sistema solar. El planeta más cercano es [[Mercurio (planeta)|Mercurio]], que recibe una radiación más intensa que la [[Tierra]].

== Energía ==
Como muchas estrellas, el Sol libera energía al convertir hidrógeno en helio. Esa energía sale de la superficie como luz, que llega a Mercurio en tres minutos y a la Tierra en ocho. Durante un [[eclipse solar]] total la superficie queda oculta, por lo que el eclipse solar revela la corona.

[[Categoría:Astronomía]]
[[en:Sun]]</text>
    </revision>
  </page>
  <page>
    <title>Tierra</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>102</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">La '''Tierra''' es el tercer [[planeta]] desde el [[Sol]] y el mayor cuerpo rocoso del [[sistema solar]]. Es el único planeta donde se conoce vida. Los océanos cubren gran parte de su superficie, y su atmósfera contiene principalmente nitrógeno y oxígeno.

La Tierra gira alrededor del Sol y tiene un satélite natural, la [[Luna]]. La Luna provoca [[marea]]s en los océanos, y las mareas frenan lentamente la rotación del planeta. Cuando la Luna oculta el Sol, se produce un [[eclipse solar]]. Cada eclipse solar se ve solo desde una parte de la superficie.

[[Categoría:Astronomía]]
[[en:Earth]]</text>
    </revision>
  </page>
  <page>
    <title>Luna</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>103</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">La '''Luna''' es el único satélite natural de la [[Tierra]]. Su superficie está cubierta de cráteres y llanuras oscuras de lava antigua. Refleja la luz del [[Sol]], y sus fases cambian a medida que recorre su órbita.

[[Archivo:Moon.jpg|miniatura|La luna llena vista desde la [[Tierra]]]]
La atracción de la Luna es la causa principal de las [[marea]]s en la Tierra, y las mareas amplían lentamente su órbita. Cuando pasa justo entre la Tierra y el Sol, se produce un [[eclipse solar]]. Por eso un eclipse solar solo es posible en luna nueva. Los primeros astronautas caminaron entre sus cráteres en 1969.

[[Categoría:Astronomía]]
[[en:Moon]]</text>
    </revision>
  </page>
  <page>
    <title>Sistema solar</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>104</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">El '''sistema solar''' está formado por el [[Sol]] y los cuerpos ligados a él por la [[gravedad]]: ocho [[planeta]]s e innumerables asteroides y cometas. El Sol, su única [[estrella]], concentra casi toda la masa.

El sistema nació hace unos 4600 millones de años, cuando la gravedad hizo colapsar una nube de gas y polvo. Los cuatro planetas interiores, de [[Mercurio (planeta)|Mercurio]] a Marte, son rocosos, y los exteriores son gigantes. Mercurio es el menor y Júpiter el mayor. La mayoría de los asteroides conocidos orbita entre Marte y Júpiter, mientras que los cometas proceden de regiones lejanas.

[[Categoría:Astronomía]]
[[en:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Planeta</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>105</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Un '''planeta''' es un cuerpo grande que gira alrededor de una [[estrella]], redondeado por su propia [[gravedad]]. Los planetas crecen en un disco de gas y polvo que rodea una estrella joven. Con el tiempo despejan su órbita de cuerpos menores.

El [[sistema solar]] tiene ocho planetas. [[Mercurio (planeta)|Mercurio]], Venus, la [[Tierra]] y Marte son de roca y metal, mientras que los demás son gigantes ricos en gas o hielo. La Tierra es el mayor planeta rocoso y Mercurio el menor. Fuera del sistema solar, los telescopios han descubierto miles de planetas.

[[Categoría:Astronomía]]
[[en:Planet]]</text>
    </revision>
  </page>
  <page>
    <title>Estrella</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>106</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Una '''estrella''' es una esfera luminosa de plasma caliente que se mantiene unida por la [[gravedad]]. La estrella más cercana es el [[Sol]]. Las estrellas nacen cuando la gravedad comprime una nube de gas, y el material sobrante suele formar [[planeta]]s.

Una estrella obtiene su energía de la [[fusión nuclear]], que convierte hidrógeno en helio. Su masa determina cuánto dura el hidrógeno. El Sol calentará sus planetas unos cinco mil millones de años más y acabará como enana blanca. Una estrella de masa mucho mayor se agota pronto y explota como supernova.

[[Categoría:Astronomía]]
[[en:Star]]</text>
    </revision>
  </page>
  <page>
    <title>Gravedad</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>107</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">La '''gravedad''' es la atracción entre todos los cuerpos con masa. Esta fuerza aumenta con la masa y disminuye con la distancia. Condensa nubes de gas en [[estrella]]s y mantiene los planetas del [[sistema solar]] en sus órbitas. La atracción de la [[Luna]] provoca las [[marea]]s.

Isaac Newton demostró que una sola ley explica la caída de los cuerpos, las mareas y las órbitas del sistema solar. Albert Einstein describió después la gravedad como una curvatura del espacio-tiempo. Según su teoría, una estrella muy masiva puede colapsar y formar un agujero negro.&lt;ref&gt;Isaac Newton, ''Philosophiae Naturalis Principia Mathematica'', 1687.&lt;/ref&gt;

[[Categoría:Astronomía]]
[[en:Gravity]]</text>
    </revision>
  </page>
  <page>
    <title>Marea</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>108</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">La '''marea''' es el ascenso y descenso regular del nivel del mar. Se debe a la [[gravitación]] de la [[Luna]] y del [[Sol]], junto con la rotación de la [[Tierra]]. Muchas costas tienen dos pleamares al día.

Como la gravitación disminuye con la distancia, la Luna atrae más el lado cercano de la Tierra que el opuesto. Cuando el Sol y la Luna se alinean, la pleamar es más alta y se produce una marea viva. También influye la forma de la costa: en algunas bahías el nivel del mar varía más de diez metros.

[[Categoría:Astronomía]]
[[en:Tide]]</text>
    </revision>
  </page>
  <page>
    <title>Eclipse solar</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>109</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">Un '''eclipse solar''' ocurre cuando la [[Luna]] pasa entre la [[Tierra]] y el [[Sol]] y proyecta su sombra sobre el suelo. No sucede todos los meses, porque la órbita de la Luna está inclinada y la sombra no suele tocar la Tierra.

En un eclipse total la Luna cubre todo el Sol durante unos minutos, y los observadores pueden ver la corona. Si la Luna está en la parte lejana de su órbita, queda visible un anillo brillante. Los observadores necesitan filtros para proteger los ojos, pues el Sol brilla mucho más que la corona.

[[Categoría:Astronomía]]
[[en:Solar eclipse]]</text>
    </revision>
  </page>
  <page>
    <title>Mercurio (planeta)</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>110</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">'''Mercurio''' es el [[planeta]] más pequeño del [[sistema solar]] y el más cercano al [[Sol]]. Completa su órbita en 88 días, antes que cualquier otro planeta. Su superficie está cubierta de cráteres y se parece a la de la [[Luna]].

Mercurio tiene un gran núcleo de hierro, pero casi carece de atmósfera. Sin una atmósfera que retenga el calor, la superficie es abrasadora de día y gélida de noche. Las sondas han hallado hielo en cráteres polares que el Sol nunca ilumina. Los cráteres más antiguos datan de los comienzos del sistema solar.

== Véase también ==
* [[Tierra]]

[[Categoría:Astronomía]]
[[en:Mercury (planet)]]</text>
    </revision>
  </page>
  <page>
    <title>Gravitación</title>
    <ns>0</ns>
    <id>11</id>
    <redirect title="Gravedad" />
    <revision>
      <id>111</id>
      <timestamp>2025-01-01T00:00:00Z</timestamp>
      <text xml:space="preserve">#REDIRECCIÓN [[Gravedad]]</text>
    </revision>
  </page>
</mediawiki>
